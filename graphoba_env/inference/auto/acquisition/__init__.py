"""Which items to send out next, and to whom."""
