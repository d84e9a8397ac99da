"""The classics: model files that open by name, and the one that `emtui new` writes."""
