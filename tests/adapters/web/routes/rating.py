ROUTES = {
    "GET /work": ("rater admin", None),
    "GET /work/ratings": ("rater admin", None),
    "POST /work/finish": ("rater admin", {}),
    "POST /work/acknowledge": ("rater admin", {}),
    "GET /rate": ("rater admin", None),
    "POST /rate": ("rater admin", {}),
}
