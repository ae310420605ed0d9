//! Values with their places in a text, as JSON and YAML both have them, and how two such trees differ.
