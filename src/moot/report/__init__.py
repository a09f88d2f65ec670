"""Pages for people: a study's report, the page of an episode or a log, and the local viewer."""
