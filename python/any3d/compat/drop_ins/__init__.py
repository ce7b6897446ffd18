"""Each module here is imported under the name of the library that it stands in for."""
