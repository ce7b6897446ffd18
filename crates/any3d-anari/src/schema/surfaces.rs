//! The parameters of surfaces, geometries, materials and samplers.

use any3d_render::Attribute;

use super::*;

macro_rules! at_each_rate {
    ($name:literal) => {
        [$name, concat!("primitive.", $name), concat!("vertex.", $name), concat!("faceVarying.", $name)]
    };
}

/// Each attribute, and its parameters for the whole, each primitive, each vertex and each corner.
pub const ATTRIBUTES: [(Attribute, [&str; 4]); 5] = [
    (Attribute::Color, at_each_rate!("color")),
    (Attribute::Custom(0), at_each_rate!("attribute0")),
    (Attribute::Custom(1), at_each_rate!("attribute1")),
    (Attribute::Custom(2), at_each_rate!("attribute2")),
    (Attribute::Custom(3), at_each_rate!("attribute3")),
];

/// The same for what only triangles and quads have, at their vertices and corners.
pub const VARYING: [(Attribute, [&str; 4]); 2] =
    [(Attribute::Normal, at_each_rate!("normal")), (Attribute::Tangent, at_each_rate!("tangent"))];

const READABLE: &[&str] = &[
    "attribute0",
    "attribute1",
    "attribute2",
    "attribute3",
    "color",
    "worldPosition",
    "worldNormal",
    "objectPosition",
    "objectNormal",
];

fn geometries() -> Vec<Subtype> {
    let at_rate = |rate: usize, about| ATTRIBUTES.map(|(_, names)| list(names[rate], &colors(), about));
    let any = [
        &ATTRIBUTES.map(|(_, names)| typed(names[0], &[FLOAT32_VEC4, FLOAT32_VEC3], "for the whole"))[..],
        &at_rate(1, "for each primitive"),
        &[list("primitive.id", &indices(1), "for channel.primitiveId")],
    ]
    .concat();
    let shapes = |name, extension, corners, own: &[&[Parameter]]| {
        let placed = [
            list("vertex.position", &[FLOAT32_VEC3], "the vertices").required(),
            list("primitive.index", &indices(corners), "the vertices of each primitive"),
        ];
        subtype(GEOMETRY, name, extension, &[&any, &placed, &at_rate(2, "for each vertex"), &own.concat()])
    };
    let vectors = [FLOAT32_VEC3, FLOAT32_VEC4, FIXED16.vector(3), FIXED16.vector(4)];
    let shading =
        VARYING.iter().flat_map(|(_, names)| &names[2..]).map(|name| list(name, &vectors, "for shading"));
    let flat = Vec::from_iter(shading.chain(at_rate(3, "for each corner")));
    let radii = |name, default| {
        [list(name, &[FLOAT32], "the radii"), amount("radius", &[default], "the radius without that array")]
    };
    let caps = [
        list("vertex.cap", &[UINT8], "whether the end at each vertex is closed"),
        choice("caps", &["none", "first", "second", "both"], "the closed ends without that array"),
    ];
    let levels = [
        typed("field", &[SPATIAL_FIELD], "the field").required(),
        typed("isovalue", &[FLOAT32, ARRAY1D], "the value of each primitive").of(&[FLOAT32]).required(),
    ];
    vec![
        shapes("triangle", "KHR_GEOMETRY_TRIANGLE", 3, &[&flat]),
        shapes("quad", "KHR_GEOMETRY_QUAD", 4, &[&flat]),
        shapes("sphere", "KHR_GEOMETRY_SPHERE", 1, &[&radii("vertex.radius", 0.01)]),
        shapes("cylinder", "KHR_GEOMETRY_CYLINDER", 2, &[&radii("primitive.radius", 1.0), &caps]),
        shapes("cone", "KHR_GEOMETRY_CONE", 2, &[&radii("vertex.radius", 1.0), &caps]),
        shapes("curve", "KHR_GEOMETRY_CURVE", 1, &[&radii("vertex.radius", 1.0)]),
        subtype(GEOMETRY, "isosurface", "KHR_GEOMETRY_ISOSURFACE", &[&any, &levels]),
    ]
}

/// A constant, a sampler or the name of an attribute.
fn input(name: &'static str, default: &[f64], description: &'static str) -> Parameter {
    Parameter { choices: READABLE, ..amount(name, default, description).or(&[SAMPLER, STRING]) }
}

fn materials() -> Vec<Subtype> {
    let cut_out = [
        input("opacity", &[1.0], "the share of rays that it stops, unless alphaMode is opaque"),
        choice("alphaMode", &["opaque", "blend", "mask"], "how the opacity counts"),
        amount("alphaCutoff", &[0.5], "the least opacity that a mask shows"),
    ];
    let physical = [
        input("baseColor", &[1.0; 3], "the albedo, or the colour of a metal").or(&[FLOAT32_VEC4]),
        input("metallic", &[1.0], "the share of metal"),
        input("roughness", &[1.0], "from a mirror at 0 to 1"),
        typed("normal", &[SAMPLER], "a normal map, from -1 to 1"),
        input("emissive", &[0.0; 3], "the radiance that it gives"),
        input("specular", &[0.0], "the strength of a dielectric's reflection"),
        input("specularColor", &[1.0; 3], "its tint"),
        input("transmission", &[0.0], "the share that is clear"),
        floats("ior", &[1.5], "the index of refraction").within(0.1, 100.0),
        typed("thickness", &[FLOAT32], "0 makes a clear surface a sheet, which bends no light").at_least(0.0),
    ];
    let matte = [input("color", &[0.8; 3], "the albedo").or(&[FLOAT32_VEC4])];
    vec![
        subtype(MATERIAL, "matte", "KHR_MATERIAL_MATTE", &[&matte, &cut_out]),
        subtype(MATERIAL, "physicallyBased", "KHR_MATERIAL_PHYSICALLY_BASED", &[&physical, &cut_out]),
    ]
}

fn samplers() -> Vec<Subtype> {
    let map = |matrix, offset| {
        [
            typed(matrix, &[FLOAT32_MAT4], "a factor").default(&IDENTITY),
            floats(offset, &[0.0; 4], "added after it"),
        ]
    };
    let (after, read) =
        (map("outTransform", "outOffset"), [choice("inAttribute", READABLE, "what it reads")]);
    let image = |name, extension, array, wraps: &[&'static str]| {
        let own = [
            typed("image", &[array], "the texels").of(&colors()).required(),
            choice("filter", &["linear", "nearest"], "how texels blend"),
            floats("borderColor", &[0.0; 4], "for clampToBorder"),
        ];
        let modes = &["clampToEdge", "repeat", "mirrorRepeat", "clampToBorder"];
        let wraps = Vec::from_iter(wraps.iter().map(|name| choice(name, modes, "what lies past the edge")));
        subtype(SAMPLER, name, extension, &[&read, &map("inTransform", "inOffset"), &own, &wraps, &after])
    };
    let primitive = [
        list("array", &colors(), "a value for each primitive").required(),
        typed("inOffset", &[UINT64], "the place of the first").default(&[0.0]).at_least(0.0),
    ];
    let older = [typed("transform", &[FLOAT32_MAT4], "an earlier name of outTransform")];
    vec![
        image("image1D", "KHR_SAMPLER_IMAGE1D", ARRAY1D, &["wrapMode", "wrapMode1"]),
        image("image2D", "KHR_SAMPLER_IMAGE2D", ARRAY2D, &["wrapMode1", "wrapMode2"]),
        image("image3D", "KHR_SAMPLER_IMAGE3D", ARRAY3D, &["wrapMode1", "wrapMode2", "wrapMode3"]),
        subtype(SAMPLER, "primitive", "KHR_SAMPLER_PRIMITIVE", &[&primitive, &after]),
        subtype(SAMPLER, "transform", "KHR_SAMPLER_TRANSFORM", &[&read, &after, &older]),
    ]
}

pub(super) fn subtypes() -> Vec<Subtype> {
    let surface = [
        typed("geometry", &[GEOMETRY], "its shapes").required(),
        typed("material", &[MATERIAL], "their material").required(),
        typed("id", &[UINT32], "for channel.objectId"),
        flag("visible", true, "whether it is in the scene"),
    ];
    [geometries(), materials(), samplers(), vec![subtype(SURFACE, "", "", &[&surface])]]
        .into_iter()
        .flatten()
        .collect()
}
