import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "test-results"] },
  js.configs.recommended,
  typescript.configs.strict,
  hooks.configs["recommended-latest"],
  {
    rules: {
      eqeqeq: "error",
      // Names and IR come from users' files, so nothing may be parsed as HTML.
      "no-restricted-syntax": [
        "error",
        {
          selector:
            ":matches(Identifier, JSXIdentifier)[name=/^(inner|outer|insertAdjacent|dangerouslySetInner)HTML$/]",
          message: "Render text through JSX.",
        },
      ],
    },
  },
);
