//! The parameters of lights, cameras, renderers and frames.

use std::f64::consts::{FRAC_PI_3, PI, TAU};

use any3d_render::Channel;

use super::*;

/// Each channel's name, what a frame must record for it besides colour, and its types.
pub const CHANNELS: [(&str, Option<Channel>, &[Type]); 7] = [
    ("channel.color", None, &[UFIXED8_RGBA_SRGB, UFIXED8.vector(4), FLOAT32_VEC4]),
    ("channel.depth", Some(Channel::Depth), &[FLOAT32]),
    ("channel.normal", Some(Channel::Normal), &[FLOAT32_VEC3, FIXED16.vector(3)]),
    ("channel.albedo", Some(Channel::Albedo), &[FLOAT32_VEC3, UFIXED8.vector(3), UFIXED8_RGB_SRGB]),
    ("channel.primitiveId", Some(Channel::PrimitiveId), &[UINT32]),
    ("channel.objectId", Some(Channel::ObjectId), &[UINT32]),
    ("channel.instanceId", Some(Channel::InstanceId), &[UINT32]),
];

fn layout() -> Parameter {
    choice("layout", &["equirectangular"], "how directions map to pixels")
}

fn lights() -> Vec<Subtype> {
    let light = |name, extension, own: &[&[Parameter]]| {
        let any = [
            amount("color", &[1.0; 3], "a factor of its light"),
            flag("visible", true, "whether the camera sees it, if it is a quad or a sky"),
        ];
        subtype(LIGHT, name, extension, &[&any, &own.concat()])
    };
    let direction = floats("direction", &[0.0, 0.0, -1.0], "where its light goes");
    let radiance = amount("radiance", &[1.0], "in W/sr/m^2, if no other strength is set");
    let placed = [
        floats("position", &[0.0; 3], "where it is"),
        amount("intensity", &[1.0], "in W/sr"),
        amount("power", &[1.0], "in W, if no intensity is set"),
    ];
    let sun = [
        direction.clone(),
        amount("irradiance", &[1.0], "in W/m^2"),
        floats("angularDiameter", &[0.0], "in radians").within(0.0, PI),
        radiance.clone(),
    ];
    let point = [amount("radius", &[0.0], "turns the radiance into an intensity"), radiance.clone()];
    let spot = [
        direction,
        floats("openingAngle", &[PI], "the whole angle of its cone").within(0.0, TAU),
        floats("falloffAngle", &[0.1], "the part of each side that fades").within(0.0, PI),
    ];
    let quad = [
        floats("edge1", &[1.0, 0.0, 0.0], "from its position to one corner"),
        floats("edge2", &[0.0, 1.0, 0.0], "and to another"),
        choice("side", &["front", "back", "both"], "the front lies along edge2 x edge1"),
        radiance,
    ];
    let sky = [
        typed("radiance", &[ARRAY2D], "the image, from the nadir up").of(&colors()).required(),
        floats("up", &[0.0, 0.0, 1.0], "the zenith"),
        floats("direction", &[1.0, 0.0, 0.0], "where the middle of the image lies"),
        amount("scale", &[1.0], "a factor of the radiance"),
        layout(),
    ];
    vec![
        light("directional", "KHR_LIGHT_DIRECTIONAL", &[&sun]),
        light("point", "KHR_LIGHT_POINT", &[&placed, &point]),
        light("spot", "KHR_LIGHT_SPOT", &[&placed, &spot]),
        light("quad", "KHR_LIGHT_QUAD", &[&placed, &quad]),
        light("hdri", "KHR_LIGHT_HDRI", &[&sky]),
    ]
}

fn cameras() -> Vec<Subtype> {
    let any = [
        floats("position", &[0.0; 3], "where it is"),
        floats("direction", &[0.0, 0.0, -1.0], "where it looks"),
        floats("up", &[0.0, 1.0, 0.0], "what is up in the frame"),
        typed("imageRegion", &[FLOAT32_BOX2], "the part of its view that fills the frame")
            .default(&[0.0, 0.0, 1.0, 1.0]),
        amount("apertureRadius", &[0.0], "of the lens of a perspective camera"),
        amount("focusDistance", &[1.0], "the depth that is sharp"),
    ];
    let flat = [
        typed("aspect", &[FLOAT32], "the view's width over its height. Without it, pixels are square"),
        typed("near", &[FLOAT32], "the least depth that shows").at_least(0.0),
        typed("far", &[FLOAT32], "the greatest").at_least(0.0),
    ];
    let angle = [floats("fovy", &[FRAC_PI_3], "from the bottom to the top, in radians").within(1e-6, 3.1)];
    let height = [amount("height", &[1.0], "from the bottom to the top")];
    vec![
        subtype(CAMERA, "perspective", "KHR_CAMERA_PERSPECTIVE", &[&any, &flat, &angle]),
        subtype(CAMERA, "orthographic", "KHR_CAMERA_ORTHOGRAPHIC", &[&any, &flat, &height]),
        subtype(CAMERA, "omnidirectional", "KHR_CAMERA_OMNIDIRECTIONAL", &[&any, &[layout()]]),
    ]
}

pub(super) fn subtypes() -> Vec<Subtype> {
    let count = |name, default, about| typed(name, &[INT32], about).default(&[default]);
    let denoise = flag("denoise", false, "whether to use Open Image Denoise, which must be installed");
    let renderer = [
        count("pixelSamples", 1.0, "the samples that each frame adds to a pixel").within(1.0, 1048576.0),
        count("bounces", 1.0, "the scatterings after the first hit. Unless it is set, glass makes it 8")
            .within(0.0, 1024.0),
        count("seed", 0.0, "sets all that is random"),
        typed("maxIndirect", &[FLOAT32], "the most radiance that a bounce adds to a sample").at_least(1e-6),
        amount("ambientColor", &[1.0; 3], "the colour of the light from all directions"),
        amount("ambientRadiance", &[0.0], "its strength. Unless it is set, a world without lights gets 1"),
        floats("background", &[0.0, 0.0, 0.0, 1.0], "a colour, or an image over the whole frame")
            .or(&[FLOAT32_VEC3, ARRAY2D])
            .of(&colors()),
        denoise.clone(),
    ];
    let frame = [
        typed("world", &[WORLD], "what it shows").required(),
        typed("camera", &[CAMERA], "from where").required(),
        typed("renderer", &[RENDERER], "how").required(),
        typed("size", &[UINT32.vector(2)], "its width and height").required(),
        flag("accumulation", true, "whether samples add up until something changes"),
        typed("frameCompletionCallback", &[FRAME_COMPLETION_CALLBACK], "is called after each frame"),
        typed("frameCompletionCallbackUserData", &[VOID_POINTER], "its first argument"),
        typed("mpiCommunicator", &[VOID_POINTER], "the address of an MPI_Comm, in the place of the device's"),
        denoise,
    ];
    let channels =
        CHANNELS.map(|(name, _, types)| typed(name, &[DATA_TYPE], "the type to map it as").of(types));
    let own = [subtype(RENDERER, "default", "", &[&renderer]), subtype(FRAME, "", "", &[&frame, &channels])];
    lights().into_iter().chain(cameras()).chain(own).collect()
}
