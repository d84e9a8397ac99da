from emtui.models.mixture import Mixture

mixture = Mixture
