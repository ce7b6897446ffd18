//! Letters as strokes of a round pen, for the picture's captions.

/// The height of an x, in the units of [`GLYPHS`]. The baseline is at zero, and y is up.
pub(super) const X_HEIGHT: f32 = 10.0;
const GAP: f32 = 3.9;
const SPACE: f32 = 5.5;

/// Strokes have `|` between them. Each joins points `x,y` and arcs `x,y,half width,half height,from,to` in degrees.
const GLYPHS: [(char, &str); 41] = [
    ('a', "4.5,5,4.5,5,0,360|9,10 9,0"),
    ('b', "4.5,5,4.5,5,0,360|0,14.5 0,0"),
    ('c', "4.6,5,4.6,5,45,315"),
    ('d', "4.5,5,4.5,5,0,360|9,14.5 9,0"),
    ('e', "0,5.2 4.5,5,4.5,5,2,320"),
    ('f', "4.5,12,2.8,2.6,80,180 1.7,0|0,9.8 4.8,9.8"),
    ('g', "4.5,5,4.5,5,0,360|9,10 4.6,-0.5,4.4,4,0,-150"),
    ('h', "0,14.5 0,0|4,6,4,4,180,0 8,0"),
    ('i', "0,10 0,0|0,14.1,0.2,0.2,0,360"),
    ('l', "0,14.5 0,0"),
    ('m', "0,10 0,0|3.4,6.5,3.4,3.5,180,0 6.8,0|10.2,6.5,3.4,3.5,180,0 13.6,0"),
    ('n', "0,10 0,0|4,6,4,4,180,0 8,0"),
    ('o', "4.7,5,4.7,5,0,360"),
    ('p', "4.5,5,4.5,5,0,360|0,10 0,-4.5"),
    ('r', "0,10 0,0|4.2,5.6,4.2,4.4,180,85"),
    ('s', "3.5,7.5,3.3,2.5,30,255 3.5,2.5,3.5,2.5,75,-155"),
    ('t', "1.7,13 4.3,2.4,2.6,2.4,180,285|0,9.8 5,9.8"),
    ('u', "0,10 4,4,4,4,180,360|8,10 8,0"),
    ('v', "0,10 4.2,0 8.4,10"),
    ('w', "0,10 3.2,0 6.6,9.6 10,0 13.2,10"),
    ('x', "0,10 8,0|8,10 0,0"),
    ('y', "0,10 4.2,0|8.4,10 2.3,-4.5"),
    ('B', "0,7.4 4.6,10.7,3.4,3.3,-90,90 0,14 0,0 5,3.7,3.8,3.7,-90,90 0,7.4"),
    ('M', "0,0 0,14 5.8,2.5 11.6,14 11.6,0"),
    ('P', "0,0 0,14 4.6,10,4,4,90,-90 0,6"),
    ('R', "0,0 0,14 4.6,10.1,3.9,3.9,90,-90 0,6.2|4.6,6.2 8.6,0"),
    ('T', "0,14 10,14|5,14 5,0"),
    ('0', "4.3,7,4.3,7,0,360"),
    ('1', "0,11.5 3.6,14 3.6,0"),
    ('2', "4.2,10,4,4,160,-40 0,0 8.4,0"),
    ('3', "4,10.7,3.7,3.3,155,-90 4,3.7,4.2,3.7,90,-160"),
    ('4', "7,0 7,14 0,4 9.4,4"),
    ('5', "7.6,14 1.4,14 4,4.5,4.4,4.5,135,-150"),
    ('6', "5.8,14 4.3,4.3,4.3,4.3,150,510"),
    ('7', "0,14 8.4,14 2.6,0"),
    ('8', "4.2,10.8,3.5,3.2,0,360|4.2,3.8,4.2,3.8,0,360"),
    ('9', "2.8,0 4.3,9.7,4.3,4.3,-30,330"),
    ('.', "0,0.3,0.2,0.2,0,360"),
    (',', "0.9,0.6 0,-2.4"),
    ('-', "0,5.5 4.4,5.5"),
    ('°', "2.3,12,2.3,2.3,0,360"),
];

fn points(item: &str) -> Vec<[f32; 2]> {
    match Vec::from_iter(item.split(',').flat_map(str::parse::<f32>))[..] {
        [x, y] => vec![[x, y]],
        [x, y, across, up, from, to] => {
            let angles = (0..=24).map(|step| (from + (to - from) * step as f32 / 24.0).to_radians());
            angles.map(|angle| [x + across * angle.cos(), y + up * angle.sin()]).collect()
        }
        _ => unreachable!("a glyph has points and arcs"),
    }
}

/// The straight pieces of a line of text. A letter that has no glyph is a space.
pub(super) fn segments(text: &str) -> Vec<[[f32; 2]; 2]> {
    let (mut segments, mut pen) = (Vec::new(), 0.0);
    for letter in text.chars() {
        let Some((_, glyph)) = GLYPHS.iter().find(|(known, _)| *known == letter) else {
            pen += SPACE;
            continue;
        };
        let left = pen;
        for stroke in glyph.split('|') {
            let path = Vec::from_iter(stroke.split(' ').flat_map(points).map(|[x, y]| [left + x, y]));
            segments.extend(path.windows(2).map(|ends| [ends[0], ends[1]]));
            pen = path.iter().fold(pen, |right: f32, [x, _]| right.max(x + GAP));
        }
    }
    segments
}
