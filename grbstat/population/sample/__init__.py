"""From a catalogue to a flux-limited sample: which bursts take part, and how luminous they are."""
