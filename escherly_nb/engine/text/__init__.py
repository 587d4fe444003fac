"""Type: fonts, the direction of reading, and lines. Text is never read as markup."""
