import { render } from "preact";
import { App } from "./app";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/widgets.css";
import "./styles/code.css";
import "./styles/views.css";

const root = document.body.appendChild(document.createElement("div"));
root.id = "root";
render(<App />, root);
