//! Walks the tree of one NanoVDB grid.

use std::array::from_fn;

use super::bytes::{part, text, u32_at, u64_at};
use crate::error::{bail, error};
use crate::field::{SparseBrick, SparseClass, SparseGrid, SparseTile};
use crate::sample::{first, number};
use crate::volume::affine;
use crate::{Result, SampleType};

pub(super) const HEADER_BYTES: usize = 672;
pub(super) const VERSION_AT: usize = 16;
pub(super) const SIZE_AT: usize = 32;
pub(super) const NAME: std::ops::Range<usize> = 40..296;
pub(super) const TYPE_AT: usize = 636;
const MATRIX_AT: usize = 384;
const TRANSLATION_AT: usize = 528;
const CLASS_AT: usize = 632;
const ROOT_OFFSET_AT: usize = HEADER_BYTES + 24;
const ROOT_TILE_BYTES: usize = 32;

pub(super) const MAJOR_VERSION: u32 = 32;
pub(super) const TYPE_NAMES: &str = "float, double, half, Fp4, Fp8, Fp16 or FpN";

pub(super) fn major(version: u32) -> u32 {
    version >> 21
}

pub(super) fn check_version(version: u32) -> Result<()> {
    if major(version) != MAJOR_VERSION {
        bail!(Unsupported, "the NanoVDB version is {}, not {MAJOR_VERSION}", major(version));
    }
    Ok(())
}

/// How a grid stores its values.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Plain(SampleType),
    /// Steps above the least value of a leaf, in so many bits, or as many as each leaf says.
    Quantised(Option<usize>),
}

impl Encoding {
    pub fn of(grid_type: u32) -> Option<Self> {
        Some(match grid_type {
            1 => Self::Plain(SampleType::F32),
            2 => Self::Plain(SampleType::F64),
            9 => Self::Plain(SampleType::F16),
            13 => Self::Quantised(Some(4)),
            14 => Self::Quantised(Some(8)),
            15 => Self::Quantised(Some(16)),
            16 => Self::Quantised(None),
            _ => return None,
        })
    }

    /// The type of the background and of tiles.
    fn sample(self) -> SampleType {
        if let Self::Plain(sample) = self { sample } else { SampleType::F32 }
    }
}

/// The layout of an inner node.
struct Level {
    /// Its entries along an axis.
    width: usize,
    /// The samples along an axis of each entry.
    side: u32,
    child_mask_at: usize,
    table_at: usize,
    below: Option<&'static Level>,
}

const LOWER: Level = Level { width: 16, side: 8, child_mask_at: 544, table_at: 1088, below: None };
const UPPER: Level = Level { width: 32, side: 128, child_mask_at: 4128, table_at: 8256, below: Some(&LOWER) };

pub(crate) fn read(bytes: &[u8]) -> Result<SparseGrid> {
    if !bytes.starts_with(b"NanoVDB0") && !bytes.starts_with(b"NanoVDB1") {
        bail!(Mislabelled, "the data does not start as a NanoVDB grid does");
    }
    let header = part(bytes, 0, HEADER_BYTES)?;
    check_version(u32_at(header, VERSION_AT)?)?;
    let bytes = part(bytes, 0, u64_at(header, SIZE_AT)? as usize)?;
    let grid_type = u32_at(header, TYPE_AT)?;
    let encoding = Encoding::of(grid_type)
        .ok_or_else(|| error!(Unsupported, "the grid has type {grid_type}, not {TYPE_NAMES}"))?;
    let entry = |row: usize, column: usize| {
        let at = if column < 3 { MATRIX_AT + 8 * (3 * row + column) } else { TRANSLATION_AT + 8 * row };
        number(SampleType::F64, &header[at..])
    };
    let grid = SparseGrid {
        name: text(&header[NAME]),
        class: match u32_at(header, CLASS_AT)? {
            1 => SparseClass::LevelSet,
            2 => SparseClass::Fog,
            _ => SparseClass::Other,
        },
        index_to_world: affine::checked(from_fn(|row| from_fn(|column| entry(row, column))), "the grid")?,
        background: 0.0,
        bricks: Vec::new(),
        tiles: Vec::new(),
    };
    let mut walk = Walk { bytes, encoding, unvisited: bytes.len(), grid };
    walk.root(follow(HEADER_BYTES, u64_at(bytes, ROOT_OFFSET_AT)?))?;
    Ok(walk.grid)
}

/// Offsets are signed. One that leaves the grid is caught when its node is read.
fn follow(node: usize, offset: u64) -> usize {
    usize::try_from((node as u64).wrapping_add(offset)).unwrap_or(usize::MAX)
}

fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    items.try_reserve(1).map_err(|_| error!(OutOfMemory, "there is not enough memory for the grid"))?;
    items.push(item);
    Ok(())
}

struct Walk<'a> {
    bytes: &'a [u8],
    encoding: Encoding,
    /// Bounds the work, which nodes with many parents would multiply.
    unvisited: usize,
    grid: SparseGrid,
}

impl<'a> Walk<'a> {
    fn node(&mut self, at: usize, len: usize) -> Result<&'a [u8]> {
        let node = part(self.bytes, at, len)?;
        self.unvisited = self
            .unvisited
            .checked_sub(len)
            .ok_or_else(|| error!(Invalid, "the nodes of the grid overlap"))?;
        Ok(node)
    }

    fn value(&self, bytes: &[u8]) -> f32 {
        number(self.encoding.sample(), bytes) as f32
    }

    fn tile(&mut self, origin: [i32; 3], side: u32, stored: &[u8]) -> Result<()> {
        let (value, background) = (self.value(stored), self.grid.background);
        if value == background || (value.is_nan() && background.is_nan()) {
            return Ok(());
        }
        push(&mut self.grid.tiles, SparseTile { origin, side, value })
    }

    fn root(&mut self, at: usize) -> Result<()> {
        let is_wide = self.encoding.sample() == SampleType::F64;
        let (background_at, table_at, value_at) = if is_wide { (32, 96, 24) } else { (28, 64, 20) };
        let root = self.node(at, table_at)?;
        self.grid.background = self.value(&root[background_at..]);
        let table = self.node(at + table_at, (u32_at(root, 24)? as usize).saturating_mul(ROOT_TILE_BYTES))?;
        for entry in table.as_chunks::<ROOT_TILE_BYTES>().0 {
            let key = u64_at(entry, 0)?;
            let origin = [42, 21, 0].map(|shift| ((key >> shift) as i32) << 12);
            match u64_at(entry, 8)? {
                0 => self.tile(origin, 4096, &entry[value_at..])?,
                offset => self.inner(&UPPER, follow(at, offset), origin)?,
            }
        }
        Ok(())
    }

    fn inner(&mut self, level: &Level, at: usize, origin: [i32; 3]) -> Result<()> {
        let width = level.width;
        let node = self.node(at, level.table_at + 8 * width.pow(3))?;
        for (n, entry) in node[level.table_at..].as_chunks::<8>().0.iter().enumerate() {
            let index = [n / width / width, n / width % width, n % width];
            let origin = from_fn(|axis| origin[axis] + index[axis] as i32 * level.side as i32);
            let is_child = node[level.child_mask_at + n / 8] >> (n % 8) & 1 == 1;
            let child = follow(at, u64::from_le_bytes(*entry));
            match level.below {
                _ if !is_child => self.tile(origin, level.side, entry)?,
                Some(below) => self.inner(below, child, origin)?,
                None => self.leaf(child, origin)?,
            }
        }
        Ok(())
    }

    fn leaf(&mut self, at: usize, origin: [i32; 3]) -> Result<()> {
        // A leaf has z running fastest.
        let stored = |n: usize| n % 8 * 64 + n / 8 % 8 * 8 + n / 64;
        let header = self.node(at, if self.encoding.sample() == SampleType::F64 { 128 } else { 96 })?;
        let table_at = at + header.len();
        let values = match self.encoding {
            Encoding::Plain(sample) => {
                let table = self.node(table_at, 512 * sample.size())?;
                from_fn(|n| self.value(&table[stored(n) * sample.size()..]))
            }
            Encoding::Quantised(bits) => {
                let bits = bits.unwrap_or(1 << (header[15] >> 5));
                if bits > 16 {
                    bail!(Invalid, "the leaf at {origin:?} has {bits} bits a value, but the most is 16");
                }
                let table = self.node(table_at, 64 * bits)?;
                let (least, step) = (self.value(&header[80..]), self.value(&header[84..]));
                from_fn(|n| {
                    let bit = stored(n) * bits;
                    let word = u32::from_le_bytes(first(&table[bit / 32 * 4..]));
                    (word >> (bit % 32) & ((1 << bits) - 1)) as f32 * step + least
                })
            }
        };
        push(&mut self.grid.bricks, SparseBrick { origin, values })
    }
}
