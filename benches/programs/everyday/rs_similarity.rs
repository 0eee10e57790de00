// Search: the cosine similarity of queries and documents, with chunks, zip and sum.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

#[inline(never)]
fn kernel(
    dim: usize,
    queries: &[f32],
    documents: &[f32],
    document_norms: &[f32],
    similarity: &mut [f32],
) {
    for (query, row) in queries.chunks_exact(dim).zip(similarity.chunks_mut(document_norms.len())) {
        let query_norm = query.iter().map(|q| q * q).sum::<f32>().sqrt();
        for ((document, norm), out) in documents.chunks_exact(dim).zip(document_norms).zip(row) {
            let dot: f32 = query.iter().zip(document).map(|(q, d)| q * d).sum();
            *out = dot / (query_norm * norm);
        }
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(8, 120000), (150, 16), (1300, 1)]);
    let dim = black_box(n.min(384));
    let (queries, documents) = (run.floats(n * dim, -1.0, 1.0), run.floats(2 * n * dim, -1.0, 1.0));
    let norms: Vec<f32> =
        documents.chunks(dim).map(|d| d.iter().map(|x| x * x).sum::<f32>().sqrt()).collect();
    let mut similarity = vec![1.0; 2 * n * n];
    run.time(|| kernel(dim, &queries, &documents, &norms, black_box(&mut similarity)));
    run.report(similarity);
}
