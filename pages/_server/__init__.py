"""Routes and checks that run under Dash, on the Flask server."""
