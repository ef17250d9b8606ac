#[no_mangle]
pub fn total(values: &[u32]) -> u32 {
    values.iter().map(|value| value.wrapping_mul(12)).fold(0, |sum, value| sum ^ value)
}
