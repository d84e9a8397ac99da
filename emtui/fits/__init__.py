"""From a source to a result, and a result saved or applied to new rows."""
