"""A few genes that tell tumour from normal."""
