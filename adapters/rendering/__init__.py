"""Page templates and charts, for the web app and for reports."""
