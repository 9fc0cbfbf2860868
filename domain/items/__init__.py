"""Items: the commands and events about them, and the rules for their statuses and flags."""
