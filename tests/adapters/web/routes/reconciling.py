ROUTES = {
    "GET /queue": ("reconciler auditor admin", None),
    "GET /reconcile": ("reconciler admin", None),
    "GET /reconcile/next": ("reconciler admin", None),
    "POST /reconcile": ("reconciler admin", {}),
}
