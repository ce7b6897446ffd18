//! The subject: an ammonite, cut open to show its chambers, as a volume with a colour at each place.
//!
//! It is a tube along a logarithmic spiral. A place along that is counted in turns, from 0 at the mouth downward.

use std::array::from_fn;
use std::f32::consts::TAU;

use rayon::prelude::*;

use crate::formats::{self, Values, Volume};

/// Half the sides of the box around it.
pub(super) const HALF_BOX: [f32; 3] = [1.29, 1.03, 0.54];
/// The volume's value on its surface.
pub(super) const LEVEL: f64 = 32767.5;

/// Where the spiral's pole lies, and the direction from there to the mouth.
const POLE: [f32; 2] = [-0.296, 0.23];
const MOUTH_ANGLE: f32 = 0.42;
/// What each turn multiplies the spiral's radius by.
const GROWTH: f32 = 2.7;
/// The tube's radius as a share of the spiral's, and its depth as a share of its width.
const TUBE: f32 = 0.56;
const FLATNESS: f32 = 0.8;
const RIBS: f32 = 45.0;
const CHAMBERS: f32 = 15.0;
/// The chambers of the last turn that are left out, for the animal's own.
const BODY_CHAMBERS: f32 = 4.0;

const IVORY: [f32; 3] = [0.95, 0.91, 0.84];
const RUST: [f32; 3] = [0.82, 0.34, 0.12];
const PEARL: [f32; 3] = [0.98, 0.78, 0.74];
const RAINBOW: [[f32; 3]; 8] = [
    [1.0, 0.8, 0.25],
    [1.0, 0.5, 0.25],
    [0.98, 0.35, 0.52],
    [0.72, 0.44, 0.95],
    [0.38, 0.55, 1.0],
    [0.2, 0.78, 0.95],
    [0.3, 0.9, 0.68],
    [0.8, 0.92, 0.35],
];

pub(super) fn mix(from: [f32; 3], to: [f32; 3], share: f32) -> [f32; 3] {
    from_fn(|part| from[part] + (to[part] - from[part]) * share.clamp(0.0, 1.0))
}

/// A place as one whorl sees it.
#[derive(Clone, Copy, Default)]
struct Place {
    /// About how far it lies within the shell's matter.
    depth: f32,
    turns: f32,
    /// From -1 on the tube's side toward the pole to 1 on the other.
    across: f32,
    /// How far it lies outside the tube, and below the cut.
    outside: f32,
    below_cut: f32,
    /// It is whole on the walls between chambers.
    chamber: f32,
}

/// The shell, with no wall thinner than a grid of this spacing can hold.
#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub spacing: f32,
}

impl Shell {
    /// The place in the whorl that has the most matter there.
    fn place(self, [x, y, z]: [f32; 3]) -> Place {
        let (x, y) = (x - POLE[0], y - POLE[1]);
        let (distance, turn) = (x.hypot(y), ((y.atan2(x) - MOUTH_ANGLE) / TAU).rem_euclid(1.0));
        let (mut best, mut outside_older) = (Place { depth: f32::MIN, ..Place::default() }, f32::MAX);
        let (mut turns, mut radius) = (turn - 4.0, GROWTH.powf(turn - 4.0));
        while turns < 1.0 {
            let (tube, length_of_turn) = (TUBE * radius, TAU * distance);
            let across = (distance - radius) / tube;
            let from_axis = across.hypot(z / FLATNESS / tube);
            let rib = (TAU * (RIBS * turns + 0.9 * across)).cos() * (across + 0.8).clamp(0.0, 1.0);
            let outside = (from_axis - 1.0 - 0.03 * rib) * tube;

            let chamber = CHAMBERS * turns - 0.9 * from_axis * from_axis;
            let to_septum = (chamber - chamber.round().min(-BODY_CHAMBERS)).abs() / CHAMBERS;
            let septum = 0.5 * self.spacing + 0.008 * radius - 0.85 * to_septum * length_of_turn;
            let wall = 0.65 * self.spacing + 0.016 * radius - outside.abs();
            let past_chambers = (chamber + BODY_CHAMBERS - 0.25) / CHAMBERS * length_of_turn;
            let below_cut = (0.01 + 0.06 * radius - z).max(past_chambers).min(-turns * length_of_turn);

            let depth = wall.max(septum.min(-outside)).min(outside_older).min(below_cut);
            if depth > best.depth {
                best = Place { depth, turns, across, outside, below_cut, chamber };
            }
            outside_older = outside_older.min(outside);
            (turns, radius) = (turns + 1.0, radius * GROWTH);
        }
        best
    }

    /// The colour of a point on the surface, in sRGB.
    pub fn color(self, point: [f32; 3]) -> [f32; 3] {
        let Place { turns, across, outside, below_cut, chamber, .. } = self.place(point);
        let paint = if outside > 0.0 {
            let wave = 0.45 * across + 0.1 * (7.0 * across + 40.0 * turns).sin();
            mix(IVORY, RUST, 0.3 + 2.0 * (TAU * (0.5 * RIBS * turns + wave)).cos())
        } else if chamber > -BODY_CHAMBERS {
            PEARL
        } else {
            let hue = (-BODY_CHAMBERS - chamber).floor() * 0.43;
            let [from, to] = [0, 1].map(|next| RAINBOW[(hue as usize + next) % RAINBOW.len()]);
            mix(from, to, hue.fract())
        };
        mix(IVORY, paint, below_cut / self.spacing - 0.2)
    }

    /// Its density, which rises from zero to the most over five samples, as in a scan.
    pub fn volume(self) -> formats::Result<Volume> {
        let size = HALF_BOX.map(|half| (2.0 * half / self.spacing) as usize + 1);
        let density = |index: usize| {
            let steps = [index % size[0], index / size[0] % size[1], index / size[0] / size[1]];
            let depth = self.place(from_fn(|axis| steps[axis] as f32 * self.spacing - HALF_BOX[axis])).depth;
            ((0.5 + 0.2 * depth / self.spacing) * 65536.0) as u16
        };
        let values = (0..size.iter().product()).into_par_iter().map(density).collect();
        let mut volume = Volume::new(size, Values::U16(values))?;
        volume.set_spacing([self.spacing.into(); 3]);
        volume.set_origin(HALF_BOX.map(|half| f64::from(-half)));
        Ok(volume)
    }
}
