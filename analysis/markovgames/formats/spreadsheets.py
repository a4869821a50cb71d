"""placeholder"""
def guarded(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if len(text) > 1 and text.lstrip("'").startswith(("=", "+", "-", "@")) else text
