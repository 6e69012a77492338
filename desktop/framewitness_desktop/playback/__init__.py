"""The picture and its sound: reading frames, playing them, and what is drawn over them."""
