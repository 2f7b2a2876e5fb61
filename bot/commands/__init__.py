"""Each verb is declared once here, from who asks and what, to the card that answers."""
