"""Twins and drivers for the peers that are Python libraries. They run under $PEERS_PYTHON."""
