"""From the cells of one file to rows in s, Hz and mJy. `conversion.convert` is the way in."""
