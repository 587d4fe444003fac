"""Forms, seeds, colour and inputs: what every other layer builds on."""
