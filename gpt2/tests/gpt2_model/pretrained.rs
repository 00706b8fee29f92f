//! The published models, against the text that numpy gives.

const PROMPT: &str = "The capital of France is the city of";

fn continuation(model: &str) -> String {
    let (out, _) = crate::run(&["--model", model, "--tokens", "8", PROMPT]).unwrap();
    out.strip_prefix(PROMPT).unwrap().into()
}

#[test]
#[ignore = "downloads 354 MB"]
fn distilgpt2_continues_the_prompt_needs_hub() {
    let expected = " the French capital, and the capital of\n";
    assert_eq!(continuation("distilbert/distilgpt2"), expected);
    let (in_bf16, _) = crate::run(&["--bf16", "--tokens", "8", PROMPT]).unwrap();
    assert_eq!(in_bf16, format!("{PROMPT}{expected}"));
}

#[test]
#[ignore = "downloads 549 MB"]
fn gpt2_continues_the_prompt_needs_hub() {
    let expected = " Marseille, which is home to the\n";
    assert_eq!(continuation("openai-community/gpt2"), expected);
}
