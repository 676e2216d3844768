"""Each verb as a function that joins the layers below."""
