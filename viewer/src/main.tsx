import { render } from "preact";
import { App } from "./app";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/widgets.css";
import "./styles/code.css";
import "./styles/overview.css";
import "./styles/timeline.css";
import "./styles/pipeline.css";
import "./styles/decisions.css";
import "./styles/compare.css";
import "./styles/gpu.css";
import "./styles/checks.css";

const root = document.body.appendChild(document.createElement("div"));
root.id = "root";
render(<App />, root);
