"""The log of answers, and how annotators turn classes into answers."""
