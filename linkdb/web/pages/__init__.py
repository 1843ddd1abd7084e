"""linkdb's own pages in Datasette. Each module reads what its template in ../templates shows."""
