import "./shared/theme.css";
