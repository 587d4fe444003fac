"""Masataka Okabe and Kei Ito's colours for diagrams, which survive colour blindness."""

BLUE, SKY_BLUE, GREEN = "#0072b2", "#56b4e9", "#009e73"
ORANGE, VERMILION, PURPLE = "#e69f00", "#d55e00", "#cc79a7"
