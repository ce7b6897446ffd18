//! OBJ's material libraries. Nothing that is wrong with one is an error.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::material::factor;
use super::textures::Textures;
use super::{Scene, SceneAlpha, SceneInput, SceneMaterial, SceneTexture, SceneWrap};
use crate::Channels;
use crate::error::quoted;
use crate::io::{Input, Text};

/// The statements of one material, by their keywords in lower case.
#[derive(Default)]
struct Statements {
    folder: PathBuf,
    values: HashMap<String, String>,
}

/// A material is made when it is first used, so that only textures that show are read.
#[derive(Default)]
pub(super) struct Libraries {
    unused: HashMap<String, Statements>,
    used: HashMap<String, usize>,
    images: HashMap<PathBuf, Option<usize>>,
    textures: Textures,
    /// Whether each image that was used as a bump map is one of normals.
    has_normals: HashMap<usize, bool>,
    lacks_one: bool,
}

/// Files come from Windows, and with paths of the machine that made them.
fn locate(folder: &Path, name: &str) -> PathBuf {
    let name = name.trim_matches('"').replace('\\', "/");
    let (named, bare) = (folder.join(&name), name.rsplit('/').next().unwrap_or_default());
    [named.clone(), folder.join(bare)].into_iter().find(|path| path.is_file()).unwrap_or(named)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

impl Statements {
    fn numbers(&self, key: &str) -> Vec<f32> {
        let words = self.values.get(key).into_iter().flat_map(|value| value.split_whitespace());
        words.filter(|&word| word != "-halo").map_while(number).map(factor).collect()
    }

    fn number(&self, key: &str) -> Option<f32> {
        self.numbers(key).first().copied()
    }

    fn color(&self, key: &str) -> Option<[f32; 3]> {
        match self.numbers(key)[..] {
            [red, green, blue, ..] => Some([red, green, blue]),
            [grey] => Some([grey; 3]),
            _ => None,
        }
    }
}

impl Libraries {
    /// Each line names one file, which may have spaces in its name, or several.
    pub fn read(obj: &Path, lines: &[String], scene: &mut Scene) -> Self {
        let (folder, mut libraries) =
            (obj.parent().unwrap_or(obj), Self { lacks_one: lines.is_empty(), ..Self::default() });
        let mut seen = HashSet::new();
        for line in lines {
            let is_list = !locate(folder, line).is_file() && line.to_lowercase().contains(".mtl ");
            for name in if is_list { line.split_whitespace().collect() } else { vec![&line[..]] } {
                let path = locate(folder, name);
                if path.canonicalize().is_ok_and(|file| !seen.insert(file)) {
                    continue;
                }
                match Input::open(&path).and_then(|mut input| Text::of_file(&mut input)) {
                    Ok(text) => libraries.add(&text.text, path.parent().unwrap_or(folder)),
                    Err(cause) => {
                        libraries.lacks_one = true;
                        scene.warn(format!("the materials of {} are left out: {cause}", quoted(name)));
                    }
                }
            }
        }
        libraries
    }

    /// Whether there are libraries, and all could be read.
    pub fn are_whole(&self) -> bool {
        !self.lacks_one
    }

    fn add(&mut self, text: &str, folder: &Path) {
        let mut open = None;
        for (keyword, rest) in text.lines().map(|line| first_word(line.trim())) {
            if keyword == "newmtl" {
                let statements = Statements { folder: folder.into(), ..Statements::default() };
                open = Some(self.unused.entry(rest.into()).insert_entry(statements).into_mut());
            } else if let Some(statements) = &mut open {
                statements.values.insert(keyword.to_lowercase(), rest.into());
            }
        }
    }

    /// Its index in the scene.
    pub fn material(&mut self, name: &str, scene: &mut Scene) -> Option<usize> {
        if let Some(statements) = self.unused.remove(name) {
            let material = SceneMaterial { name: name.into(), ..self.convert(&statements, scene) };
            self.used.insert(name.into(), scene.materials.len());
            scene.materials.push(material);
        }
        self.used.get(name).copied()
    }

    fn convert(&mut self, own: &Statements, scene: &mut Scene) -> SceneMaterial {
        let [color, emission, tint, opacity, metallic, roughness, norm, map_bump, bump] =
            ["map_kd", "map_ke", "map_ks", "map_d", "map_pm", "map_pr", "norm", "map_bump", "bump"]
                .map(|key| self.texture(&own.folder, own.values.get(key)?, scene));
        let image = |texture: &SceneTexture| &scene.images[texture.image];
        let has_alpha =
            |texture: &SceneTexture| matches!(image(texture).channels, Channels::GreyAlpha | Channels::Rgba);
        // Programs write maps of normals as bump maps. Those of heights are grey, and are left out.
        let is_blue = |(texture, _): &(SceneTexture, f32)| {
            *self.has_normals.entry(texture.image).or_insert_with(|| {
                let pixels = image(texture).to_rgba8();
                2 * pixels.iter().filter(|[red, _, blue, _]| blue.saturating_sub(*red) > 32).count()
                    > pixels.len()
            })
        };
        let normal = norm.or(map_bump.or(bump).filter(is_blue));
        let [color, emission, tint, opacity, metallic, roughness] =
            [color, emission, tint, opacity, metallic, roughness].map(|map| map.map(|(texture, _)| texture));

        // With a map, programs write a black or an unused factor.
        let mapped = |key, texture: Option<SceneTexture>, default| SceneInput {
            factor: own
                .color(key)
                .filter(|&own| texture.is_none() || own != [0.0; 3])
                .unwrap_or(if texture.is_some() { [1.0; 3] } else { default }),
            texture,
        };
        let share = |texture: Option<SceneTexture>, factor| SceneInput {
            factor: if texture.is_some() { 1.0 } else { factor },
            texture,
        };
        // The width of the facets' slopes that matches a Phong exponent is the square of the roughness.
        let phong = own.number("ns").map_or(0.5, |exponent| (2.0 / (exponent + 2.0)).powf(0.25));
        let (shine, model) = (mapped("ks", tint, [0.0; 3]), own.number("illum").unwrap_or(2.0) as u32);
        let is_physical = own.number("pr").or(own.number("pm")).is_some() || roughness.is_some();
        let (peak, ior) =
            (shine.factor.into_iter().fold(0.0, f32::max), own.number("ni").filter(|&ior| ior > 1.0));
        let dissolve =
            own.number("d").or(own.number("tr").map(|clear| 1.0 - clear)).unwrap_or(1.0).clamp(0.0, 1.0);
        let mut material = SceneMaterial {
            color: mapped("kd", color, [0.8; 3]),
            emission: mapped("ke", emission, [0.0; 3]),
            metallic: share(metallic, own.number("pm").unwrap_or(0.0)),
            roughness: share(roughness, own.number("pr").unwrap_or(phong)),
            normal: normal
                .map_or(1.0.into(), |(texture, factor)| SceneInput { factor, texture: Some(texture) }),
            // A half stands for the reflection of ordinary plastic.
            specular: if is_physical && !own.values.contains_key("ks") { 1.0 } else { (2.0 * peak).min(1.0) }
                .into(),
            specular_color: SceneInput {
                factor: shine.factor.map(|part| if peak > 0.0 { part / peak } else { 1.0 }),
                ..shine
            },
            ior: ior.unwrap_or(1.5),
            ..SceneMaterial::default()
        };
        let is_dark = color.is_none() && material.color.factor.iter().all(|&part| part < 0.05);
        if ior.is_some() && (matches!(model, 6 | 7) || model == 4 && dissolve < 1.0) {
            material.color =
                own.color("tf").filter(|tint| tint.iter().any(|&part| part > 0.5)).unwrap_or([1.0; 3]).into();
            (material.transmission, material.specular, material.is_thin) = (1.0.into(), 1.0.into(), false);
        } else if matches!(model, 3 | 5) && is_dark && !is_physical {
            (material.color, material.metallic) = (shine, 1.0.into());
        } else if dissolve < 1.0 || opacity.is_some() {
            // The colour's own alpha counts already.
            let texture = opacity
                .filter(|own| !(has_alpha(own) && color.is_some_and(|color| color.image == own.image)));
            let texture =
                texture.map(|own| SceneTexture { channel: if has_alpha(&own) { 3 } else { 0 }, ..own });
            (material.opacity, material.alpha) =
                (SceneInput { factor: dissolve, texture }, SceneAlpha::Blend);
        }
        material
    }

    /// Options come before the file's name. Also gives the multiplier of a bump map.
    fn texture(&mut self, folder: &Path, mut rest: &str, scene: &mut Scene) -> Option<(SceneTexture, f32)> {
        let (mut scale, mut offset, mut multiplier, mut wrap) =
            ([1.0; 2], [0.0; 2], [1.0], SceneWrap::Repeat);
        while rest.starts_with('-') {
            let (option, after) = first_word(rest);
            let mut values = vec![first_word(after).0];
            rest = first_word(after).1;
            while let (word, after) = first_word(rest)
                && number(word).is_some()
            {
                values.push(word);
                rest = after;
            }
            let target: &mut [f32] = match option {
                "-s" => &mut scale,
                "-o" => &mut offset,
                "-bm" => &mut multiplier,
                _ => &mut [],
            };
            let numbers = values.iter().map_while(|word| number(word));
            target
                .iter_mut()
                .zip(numbers)
                .for_each(|(slot, number)| *slot = number.clamp(-1e18, 1e18) as f32);
            if (option, values[0]) == ("-clamp", "on") {
                wrap = SceneWrap::Clamp;
            }
        }
        let load = |path: &PathBuf| {
            scene.add_image(&quoted(rest), self.textures.read(path).map_err(|error| error.in_file(path)))
        };
        let image = (*self.images.entry(locate(folder, rest)).or_insert_with_key(load))?;
        // The file's v runs up.
        let transform = [[scale[0], 0.0, offset[0]], [0.0, scale[1], 1.0 - scale[1] - offset[1]]];
        let texture =
            SceneTexture { image, channel: 0, uv_set: 0, transform, wrap: [wrap; 2], is_nearest: false };
        Some((texture, multiplier[0].abs()))
    }
}
