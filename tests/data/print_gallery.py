"""The cells of an article with nine live figures. A cell that begins with # is prose."""

CELLS = [
    r"""# The hole in *Print Gallery*

Escher left the middle of his 1956 print blank. De Smit and Lenstra showed what belongs there: the
picture contains itself, $256$ times smaller, and has been twisted by

$$z \mapsto z^\alpha, \qquad \alpha = \frac{2\pi i + \log 256}{2\pi i}.$$""",
    """import escherly_nb as es

straight, twisted = es.Droste(arms=0), es.Droste()
es.embed(straight, {"scale": [2, 4, 16, 256]}, "A town that holds a smaller copy of itself.")""",
    """es.embed(straight, {"unrolled: Take the logarithm": None}, "Its logarithm repeats.")""",
    """es.embed(twisted, {"arms": range(-2, 3)}, "Each arm is one more step in a turn.")""",
    "## Straight and twisted\n\nBoth have the same ratio $s$, and $\\log s$ sets the twist.",
    """stops = {"a half": 2, "a quarter": 4, "Escher's": 256}
es.embed([straight, twisted], {"scale: The copy is": stops}, "One control for two pictures.")""",
    """es.embed(twisted, ["grid", "palette"], "The map keeps every angle.")""",
    """es.embed(twisted, "stage", "The steps of the construction.")""",
    """es.embed(es.TwistedGrid(), {"scale": [16, 64, 256]}, "The grid that Escher drew.")""",
    """es.embed(twisted, {"zoom": (1, 4), "poles": [1, 2]}, "Zooming in, with one pole or two.")""",
    """es.explore(es.Droste(frame="rectangle"), ["image", "arms"])""",
]
