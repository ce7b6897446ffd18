//! The parameters of spatial fields and volumes.

use super::*;

const VALUES: &[Type] = &[FLOAT32, FLOAT64, FLOAT16, UFIXED8, UFIXED16, FIXED16, UINT8];

pub(super) fn subtypes() -> Vec<Subtype> {
    let placed = [
        floats("origin", &[0.0; 3], "where the index 0 lies"),
        floats("spacing", &[1.0; 3], "the step from one index to the next"),
    ];
    let regular = [
        typed("data", &[ARRAY3D], "the value at each vertex").of(VALUES).required(),
        choice("filter", &["linear", "nearest"], "how values blend"),
    ];
    let cells = [
        list("vertex.position", &[FLOAT32_VEC3], "the vertices").required(),
        list("vertex.data", VALUES, "the value at each vertex"),
        list("cell.data", VALUES, "or else that of each cell"),
        list("index", &indices(1), "the vertices of all cells, in VTK's order").required(),
        list("cell.type", &[UINT8], "10, 12, 13 or 14 as in VTK, or 0 to 3 for the same").required(),
        list("cell.index", &indices(1), "where each cell starts in the index"),
        list("cell.begin", &indices(1), "another name of cell.index"),
    ];
    let amr = [
        list("block.bounds", &[INT32_BOX3, INT32.vector(3), INT32], "each block's first and last cell")
            .required(),
        list("block.level", &indices(1), "the level of each block").required(),
        list("data", VALUES, "the cells of one block after another"),
        list("block.data", &[ARRAY3D], "or else an array for each block"),
        list("cellWidth", &[FLOAT32], "for each level"),
        list("refinementRatio", &indices(1), "or else the factor from each level's width to the next one's"),
    ];
    let sparse = [
        list("data", &[UINT8], "a grid as it lies in memory").required(),
        choice("filter", &["linear"], "how values blend"),
    ];
    let volume = [
        typed("value", &[SPATIAL_FIELD], "the field").required(),
        typed("valueRange", &[FLOAT32_BOX1, FLOAT64_BOX1], "the values that the tables span")
            .default(&[0.0, 1.0]),
        amount("color", &[1.0; 4], "a colour and an opacity, or a table")
            .or(&[FLOAT32_VEC3, ARRAY1D])
            .of(&colors()),
        amount("opacity", &[1.0], "a factor of that opacity, or a table").or(&[ARRAY1D]).of(&[FLOAT32]),
        floats("unitDistance", &[1.0], "the length that has that opacity").at_least(1e-30),
        floats("albedo", &[1.0], "a collision scatters this times the colour").within(0.0, 1.0),
        amount("emission", &[0.0], "a collision gives this times the colour"),
        floats("anisotropy", &[0.0], "the mean cosine of scattering").within(-0.99, 0.99),
        typed("id", &[UINT32], "for channel.objectId"),
        flag("visible", true, "whether it is in the scene"),
    ];
    vec![
        subtype(
            SPATIAL_FIELD,
            "structuredRegular",
            "KHR_SPATIAL_FIELD_STRUCTURED_REGULAR",
            &[&regular, &placed],
        ),
        subtype(SPATIAL_FIELD, "unstructured", "KHR_SPATIAL_FIELD_UNSTRUCTURED", &[&cells]),
        subtype(SPATIAL_FIELD, "nanovdb", "KHR_SPATIAL_FIELD_NANOVDB", &[&sparse]),
        subtype(SPATIAL_FIELD, "amr", "ANY3D_SPATIAL_FIELD_AMR", &[&amr, &placed]),
        subtype(VOLUME, "transferFunction1D", "KHR_VOLUME_TRANSFER_FUNCTION1D", &[&volume]),
    ]
}
