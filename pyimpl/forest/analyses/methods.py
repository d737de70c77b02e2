"""Those functions as methods of a forest."""


class Analyses:
    pass
