"""The parts from which an afterglow model is built."""
