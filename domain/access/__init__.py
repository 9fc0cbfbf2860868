"""Who may do what: accounts, rights, and what a blind rater must not see."""
