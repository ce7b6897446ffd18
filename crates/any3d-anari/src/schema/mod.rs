//! The one description of all objects, which gives type checks, defaults, limits and introspection.

mod fields;
pub mod introspection;
mod surfaces;
mod views;

use std::sync::LazyLock;

use crate::store::Value;
use crate::types::*;

pub use surfaces::{ATTRIBUTES, VARYING};
pub use views::CHANNELS;

/// The extension that needs another library.
pub const DENOISE: &str = "KHR_RENDERER_DENOISE";

/// The extensions that bring no subtype.
const FEATURES: &[&str] = &[
    "KHR_ARRAY1D_REGION",
    "KHR_CAMERA_DEPTH_OF_FIELD",
    "KHR_DEVICE_SYNCHRONIZATION",
    "KHR_FRAME_ACCUMULATION",
    "KHR_FRAME_CHANNEL_ALBEDO",
    "KHR_FRAME_CHANNEL_INSTANCE_ID",
    "KHR_FRAME_CHANNEL_NORMAL",
    "KHR_FRAME_CHANNEL_OBJECT_ID",
    "KHR_FRAME_CHANNEL_PRIMITIVE_ID",
    "KHR_FRAME_COMPLETION_CALLBACK",
    "KHR_INSTANCE_TRANSFORM_ARRAY",
    "KHR_RENDERER_AMBIENT_LIGHT",
    "KHR_RENDERER_BACKGROUND_COLOR",
    "KHR_RENDERER_BACKGROUND_IMAGE",
    DENOISE,
    "KHR_SAMPLER_IMAGExD_CLAMP_TO_BORDER",
];

const IDENTITY: [f64; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub types: Vec<Type>,
    /// The types of an array's elements, or the values of a `DATA_TYPE`.
    pub elements: Vec<Type>,
    /// The values of a string, unless it may have any.
    pub choices: &'static [&'static str],
    /// It has the first of the types.
    pub default: Option<Value>,
    /// The limits of each of its numbers.
    pub range: [f64; 2],
    pub is_required: bool,
}

#[derive(Debug)]
pub struct Subtype {
    pub kind: Type,
    /// Empty for a kind without subtypes.
    pub name: &'static str,
    /// Empty for the core.
    pub extension: &'static str,
    pub parameters: Vec<Parameter>,
}

fn typed(name: &'static str, types: &[Type], description: &'static str) -> Parameter {
    let (types, elements, range) = (types.to_vec(), Vec::new(), [f64::NEG_INFINITY, f64::INFINITY]);
    Parameter { name, description, types, elements, choices: &[], default: None, range, is_required: false }
}

/// One to four floats with a default.
fn floats(name: &'static str, default: &[f64], description: &'static str) -> Parameter {
    typed(name, &[FLOAT32.vector(default.len())], description).default(default)
}

/// Floats that are not negative, such as a colour.
fn amount(name: &'static str, default: &[f64], description: &'static str) -> Parameter {
    floats(name, default, description).at_least(0.0)
}

fn flag(name: &'static str, default: bool, description: &'static str) -> Parameter {
    typed(name, &[BOOL], description).default(&[u8::from(default).into()])
}

fn list(name: &'static str, elements: &[Type], description: &'static str) -> Parameter {
    typed(name, &[ARRAY1D], description).of(elements)
}

/// A string, whose default is the first choice.
fn choice(name: &'static str, choices: &'static [&'static str], description: &'static str) -> Parameter {
    Parameter {
        choices,
        default: Some(Value::Text(choices[0].into())),
        ..typed(name, &[STRING], description)
    }
}

fn subtype(kind: Type, name: &'static str, extension: &'static str, parts: &[&[Parameter]]) -> Subtype {
    let named = [typed("name", &[STRING], "its name in status messages")];
    Subtype { kind, name, extension, parameters: [&named[..], &parts.concat()].concat() }
}

/// The types of colours and attributes. pynari can only give bytes as `UINT8`.
fn colors() -> Vec<Type> {
    let scalars = [FLOAT32, FLOAT16, UFIXED8, UFIXED16, UFIXED32, FIXED8, FIXED16, UINT8, UFIXED8_R_SRGB];
    scalars.iter().flat_map(|scalar| (1..=4).map(|len| scalar.vector(len))).collect()
}

/// The types of a row of indices.
fn indices(len: usize) -> [Type; 3] {
    [UINT32, UINT64, INT32].map(|scalar| scalar.vector(len))
}

/// Whether a value may stand for one of another type, which some clients cannot express.
fn stands_for(given: Type, wanted: Type) -> bool {
    let is_whole = |own| matches!(own, BOOL | INT32 | UINT32 | INT64 | UINT64);
    is_whole(given) && is_whole(wanted)
        || matches!((given, wanted), (FLOAT32_VEC2, FLOAT32_BOX1) | (FLOAT32_VEC4, FLOAT32_BOX2))
        || (given, wanted) == (INT32.vector(2), UINT32.vector(2))
}

impl Parameter {
    fn default(self, numbers: &[f64]) -> Self {
        Self { default: Some(Value::Numbers(numbers.to_vec())), ..self }
    }

    fn of(self, elements: &[Type]) -> Self {
        Self { elements: elements.to_vec(), ..self }
    }

    fn or(self, types: &[Type]) -> Self {
        Self { types: [&self.types, types].concat(), ..self }
    }

    fn within(self, low: f64, high: f64) -> Self {
        Self { range: [low, high], ..self }
    }

    fn at_least(self, low: f64) -> Self {
        self.within(low, f64::INFINITY)
    }

    fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn takes(&self, given: Type) -> bool {
        self.types.iter().any(|&wanted| given == wanted || stands_for(given, wanted))
    }

    /// An array of handles of any kind is checked when they are used.
    pub fn takes_elements(&self, given: Type) -> bool {
        self.elements.iter().any(|&wanted| {
            given == wanted || given == OBJECT && wanted.is_object() || given == ARRAY && wanted.is_array()
        })
    }
}

impl Subtype {
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }
}

fn containers() -> Vec<Subtype> {
    let contents = [
        list("surface", &[SURFACE], "its surfaces"),
        list("volume", &[VOLUME], "its volumes"),
        list("light", &[LIGHT], "its lights"),
    ];
    let instance = [
        typed("group", &[GROUP], "what it places").required(),
        typed("transform", &[FLOAT32_MAT4, FLOAT32_MAT3X4, ARRAY1D], "to the world, or one for each copy")
            .of(&[FLOAT32_MAT4, FLOAT32_MAT3X4])
            .default(&IDENTITY),
        typed("id", &[UINT32, ARRAY1D], "for channel.instanceId, or one for each copy").of(&indices(1)),
    ];
    let attributes = ATTRIBUTES.map(|(_, [name, ..])| {
        typed(name, &[FLOAT32_VEC4, FLOAT32_VEC3, ARRAY1D], "for surfaces without it, or one for each copy")
            .of(&colors())
    });
    let device = [
        typed("statusCallback", &[STATUS_CALLBACK], "takes the status messages"),
        typed("statusCallbackUserData", &[VOID_POINTER], "its first argument"),
        typed("device", &[STRING], "auto, cpu, cuda, cuda:N, hip or hip:N, or several with commas"),
        typed("cudaDevice", &[INT32], "the number of an NVIDIA GPU, or -1 for the CPU").at_least(-1.0),
        typed("mpiCommunicator", &[VOID_POINTER], "the address of the MPI_Comm whose ranks hold the scene"),
        typed("pointer_to_mpi_communicator", &[UINT64], "the same, as barney takes it").at_least(0.0),
        typed("tetherCount", &[INT32], "the devices of this process that hold the scene").within(0.0, 1024.0),
        typed("tetherIndex", &[INT32], "its place among those").at_least(0.0),
        typed("tetherDevice", &[DEVICE], "the first of those"),
        typed("dataGroupID", &[INT32], "devices with the same one hold the same data"),
    ];
    vec![
        subtype(DEVICE, "", "", &[&device]),
        subtype(
            ARRAY1D,
            "",
            "",
            &[&[typed("region", &[UINT64_REGION1], "the elements in use").at_least(0.0)]],
        ),
        subtype(ARRAY2D, "", "", &[]),
        subtype(ARRAY3D, "", "", &[]),
        subtype(GROUP, "", "", &[&contents]),
        subtype(WORLD, "", "", &[&contents, &[list("instance", &[INSTANCE], "its instances")]]),
        subtype(INSTANCE, "transform", "KHR_INSTANCE_TRANSFORM", &[&instance, &attributes]),
    ]
}

pub fn subtypes() -> &'static [Subtype] {
    static ALL: LazyLock<Vec<Subtype>> = LazyLock::new(|| {
        [containers(), surfaces::subtypes(), fields::subtypes(), views::subtypes()]
            .into_iter()
            .flatten()
            .collect()
    });
    &ALL
}

/// Any name gives an instance, as the specification asks, and a renderer, since each library has its own names.
pub fn find(kind: Type, name: &str) -> Option<&'static Subtype> {
    let takes_any = |subtype: &Subtype| subtype.name.is_empty() || matches!(kind, INSTANCE | RENDERER);
    subtypes().iter().find(|subtype| subtype.kind == kind && (subtype.name == name || takes_any(subtype)))
}

pub fn extensions(has_mpi: bool) -> Vec<String> {
    let all = subtypes().iter().map(|subtype| subtype.extension).chain(FEATURES.iter().copied());
    let all = all.chain(has_mpi.then_some("KHR_DATA_PARALLEL_MPI"));
    let mut names = Vec::from_iter(all.filter(|name| !name.is_empty()).map(|name| format!("ANARI_{name}")));
    names.sort();
    names
}
