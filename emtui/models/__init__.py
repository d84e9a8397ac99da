"""How groups are hidden: mixtures, chains, abilities and topics."""
