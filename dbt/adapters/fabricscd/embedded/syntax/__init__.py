"""Reading T-SQL: text in, statements out."""
