//! The order in which blocks take the tiles of a product.

/// The rows of a band, which is what the blocks that run together keep in the L2 cache.
const BAND: usize = 2048;

/// The first row and column of a tile. Tiles go down a band before they go across.
#[inline]
pub fn corner(tile: usize, shape: [usize; 2], size: [usize; 2]) -> [usize; 2] {
    let (down, across) = (shape[0].div_ceil(size[0]), shape[1].div_ceil(size[1]));
    let band = BAND / size[0];
    let (top, within) = (tile / (band * across) * band, tile % (band * across));
    let height = (down - top).min(band);
    [(top + within % height) * size[0], within / height * size[1]]
}
