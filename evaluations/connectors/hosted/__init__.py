"""What the connectors of hosted platforms share: the REST client, the safety of tools and the record of a call."""
