"""Whole labelling campaigns, through `Campaign`, beside what a user would otherwise do."""
