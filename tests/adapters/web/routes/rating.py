ROUTES = {
    "GET /work": ("rater admin", None),
    "GET /rate": ("rater admin", None),
    "POST /rate": ("rater admin", {}),
}
