"""Full texts: which paper each belongs to, and whether a quotation is in one."""
