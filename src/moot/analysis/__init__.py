"""From stored episodes to results: tables, intervals and paired effects."""
