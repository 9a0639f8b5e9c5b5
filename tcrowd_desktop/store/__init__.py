"""All SQL. Functions take an open `Database`; the caller holds the transaction."""
