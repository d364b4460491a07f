"""Makes the table of what forces a replacement, from the providers' own answers."""
