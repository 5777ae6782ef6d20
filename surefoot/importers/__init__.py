"""Other tools' exports. Each importer only translates into a policy description; one path leads on from there."""
