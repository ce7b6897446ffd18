//! Semi-global matching as the paper states it, with no thought of speed.

use any3d::stereo::SemiGlobalMatching;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub count: i32,
    pub first: i32,
    pub paths: usize,
    pub penalties: [i32; 2],
    pub uniqueness: f32,
    pub tolerance: Option<u32>,
    pub subpixel: bool,
}

pub const USUAL: Settings = Settings {
    count: 128,
    first: 0,
    paths: 8,
    penalties: [10, 120],
    uniqueness: 0.95,
    tolerance: Some(1),
    subpixel: true,
};

impl Settings {
    pub fn matching(&self) -> SemiGlobalMatching {
        SemiGlobalMatching::new()
            .disparities(self.count as usize)
            .min_disparity(self.first)
            .paths(self.paths)
            .penalties(self.penalties[0] as u32, self.penalties[1] as u32)
            .uniqueness(self.uniqueness)
            .left_right_tolerance(self.tolerance)
            .subpixel(self.subpixel)
    }
}

fn census(image: &[u8], [width, height]: [i32; 2]) -> Vec<Vec<bool>> {
    let level = |x: i32, y: i32| image[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize];
    let window = |x, y| (0..63).map(|at| level(x + at % 9 - 4, y + at / 9 - 3) < level(x, y)).collect();
    (0..width * height).map(|pixel| window(pixel % width, pixel / width)).collect()
}

fn sums(costs: &[Vec<i32>], [width, height]: [i32; 2], settings: &Settings) -> Vec<Vec<i32>> {
    let mut sums = vec![vec![0; settings.count as usize]; costs.len()];
    for (dx, dy) in &[(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)][..settings.paths]
    {
        let (mut totals, mut order) = (costs.to_vec(), Vec::from_iter(0..width * height));
        order.sort_by_key(|pixel| pixel % width * dx + pixel / width * dy);
        for pixel in order {
            let (x, y, pixel) = (pixel % width - dx, pixel / width - dy, pixel as usize);
            if (0..width).contains(&x) && (0..height).contains(&y) {
                let before = totals[(y * width + x) as usize].clone();
                let (least, [p1, p2]) = (*before.iter().min().unwrap(), settings.penalties);
                for (index, total) in totals[pixel].iter_mut().enumerate() {
                    let beside = [index.wrapping_sub(1), index + 1].map(|other| before.get(other));
                    let stepped = beside.into_iter().flatten().min().unwrap() + p1;
                    *total += before[index].min(stepped).min(least + p2) - least;
                }
            }
            sums[pixel].iter_mut().zip(&totals[pixel]).for_each(|(sum, total)| *sum += total);
        }
    }
    sums
}

/// Each left pixel's disparity, if it has one.
pub fn disparities(left: &[u8], right: &[u8], size: [i32; 2], settings: &Settings) -> Vec<Option<f32>> {
    let (left, right, Settings { count, first, .. }) = (census(left, size), census(right, size), *settings);
    let moved = |pixel: i32, by: i32| (0..size[0]).contains(&(pixel % size[0] + by)).then_some(pixel + by);
    let cost = |pixel: i32, index: i32| {
        moved(pixel, -first - index).map_or(31, |other| {
            left[pixel as usize].iter().zip(&right[other as usize]).filter(|(a, b)| a != b).count() as i32
        })
    };
    let pixels = || 0..size[0] * size[1];
    let costs: Vec<_> = pixels().map(|pixel| (0..count).map(|index| cost(pixel, index)).collect()).collect();
    let sums = sums(&costs, size, settings);

    let choose = |pixel: i32| {
        let sum = |index: i32| sums[pixel as usize][index as usize] as f32;
        let best = (0..count).min_by_key(|&index| sums[pixel as usize][index as usize])?;
        let other = moved(pixel, -first - best)?;
        let bid = |index| Some((sums[moved(other, first + index)? as usize][index as usize], index));
        let (_, back) = (0..count).filter_map(bid).min()?;
        let is_rival = |index: i32| (index - best).abs() > 1 && settings.uniqueness * sum(index) < sum(best);
        if (0..count).any(is_rival) || settings.tolerance.is_some_and(|most| back.abs_diff(best) > most) {
            return None;
        }
        let mut disparity = (first + best) as f32;
        if settings.subpixel && (1..count - 1).contains(&best) {
            let (below, above) = (sum(best - 1), sum(best + 1));
            disparity += (below - above) / (2.0 * (below - 2.0 * sum(best) + above));
        }
        Some(disparity)
    };
    pixels().map(choose).collect()
}
